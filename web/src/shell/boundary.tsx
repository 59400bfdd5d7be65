import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/states.tsx";

/** Keeps a page that cannot be drawn from blanking the console, as after the server's upgrade. */
export class Boundary extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Empty icon={CircleAlert} title="This page could not be drawn">
        <p>The server may have been stopped or upgraded since the console was opened.</p>
        <Button onPress={() => location.reload()}>Reload</Button>
      </Empty>
    );
  }
}
