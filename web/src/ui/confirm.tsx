import type { UseMutationResult } from "@tanstack/react-query";
import type { ReactNode, SyntheticEvent } from "react";
import { Dialog, Form, Heading, Modal, ModalOverlay } from "react-aria-components";

import { ApiError } from "../api/client.ts";
import { refresh } from "../api/hooks.ts";
import { Button } from "./button.tsx";
import { Alert } from "./states.tsx";

interface Props<Request> {
  title: string;
  action: string;
  isDangerous?: boolean;
  change: UseMutationResult<unknown, Error, Request>;
  request: Request;
  onClose: () => void;
  children: ReactNode;
}

function explain(error: Error): string {
  return error instanceof ApiError && error.status === 0
    ? "The server did not answer, so this may or may not have happened. Look before you try again."
    : error.message;
}

/** Asks before a change, makes it, and stays open with the reason if the server refuses. */
export function Confirm<Request>(props: Props<Request>) {
  const { title, action, isDangerous, change, request, onClose, children } = props;
  const submit = (event: SyntheticEvent) => {
    event.preventDefault();
    if (change.isPending) return;
    change.mutate(request, { onSuccess: onClose });
  };
  // Not sooner, since a page that fails to load would take the reason away with it.
  const cancel = () => {
    if (change.isError) refresh();
    onClose();
  };
  return (
    <ModalOverlay
      className="overlay"
      isOpen
      isKeyboardDismissDisabled={change.isPending}
      onOpenChange={cancel}
    >
      <Modal className="modal">
        <Dialog role={isDangerous ? "alertdialog" : "dialog"}>
          <Form className="stack" onSubmit={submit}>
            <Heading slot="title">{title}</Heading>
            {children}
            {change.error && <Alert message={explain(change.error)} />}
            <div className="row end">
              <Button onPress={cancel} autoFocus={isDangerous} isDisabled={change.isPending}>
                Cancel
              </Button>
              <Button
                type="submit"
                tone={isDangerous ? "danger" : "primary"}
                isPending={change.isPending}
              >
                {action}
              </Button>
            </div>
          </Form>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
