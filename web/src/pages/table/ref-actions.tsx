import { RotateCcw, Tag } from "lucide-react";
import { useState } from "react";

import { useChange } from "../../api/hooks.ts";
import type { RollbackRequest, SnapshotDetail, TagRequest } from "../../api/types.ts";
import { plural, timestamp } from "../../lib/format.ts";
import { Button } from "../../ui/button.tsx";
import { Confirm } from "../../ui/confirm.tsx";
import { TextField } from "../../ui/fields.tsx";
import type { TabProps } from "./tab.ts";

type Props = TabProps & { snapshot: SnapshotDetail };
type DialogProps = Props & { onClose: () => void };

function SnapshotName({ id, time }: SnapshotDetail) {
  return (
    <>
      snapshot <code>{id}</code> of {timestamp(time)} UTC
    </>
  );
}

function RollbackDialog({ table, path, snapshot, onClose }: DialogProps) {
  const { id, seen, commitsUndone } = snapshot;
  return (
    <Confirm
      title={`Roll back ${table.name}?`}
      action="Roll back"
      isDangerous
      change={useChange<RollbackRequest>(`${path}/rollback`)}
      request={{ snapshotId: id, seen }}
      onClose={onClose}
    >
      <p>
        Main will point at <SnapshotName {...snapshot} />, and every reader will see the rows as
        they were then.{" "}
        {commitsUndone > 0 && <strong>This undoes {plural(commitsUndone, "commit")}.</strong>}
      </p>
      <p className="muted">
        No file is deleted. Until the present snapshot expires, you can return to it in the same
        way.
      </p>
    </Confirm>
  );
}

function TagDialog({ path, snapshot, onClose }: DialogProps) {
  const [name, setName] = useState("");
  return (
    <Confirm
      title="Tag this snapshot"
      action="Create tag"
      change={useChange<TagRequest>(`${path}/tags`)}
      request={{ name: name.trim(), snapshotId: snapshot.id, seen: snapshot.seen }}
      onClose={onClose}
    >
      <p>
        A tag gives <SnapshotName {...snapshot} /> a name to read it by, and keeps it and its files
        from expiring.
      </p>
      <TextField label="Name" value={name} onChange={setName} isRequired autoFocus />
    </Confirm>
  );
}

export function RollbackButton(props: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={RotateCcw} onPress={() => setOpen(true)}>
        Roll back…
      </Button>
      {isOpen && <RollbackDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

export function TagButton(props: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Tag} onPress={() => setOpen(true)}>
        Tag…
      </Button>
      {isOpen && <TagDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
