// Draws the lines of a tree whose nodes the browser lays out. A node has `data-node`, and names
// its parent in `data-parent` and its line's class in `data-wire`.

import { type ReactNode, useLayoutEffect, useRef, useState } from "react";

interface Wire {
  path: string;
  kind: string;
}

/** Across to a node in the next column, and otherwise down. */
function pathBetween(parent: DOMRect, child: DOMRect, origin: DOMRect): string {
  const point = (x: number, y: number) => `${x - origin.x} ${y - origin.y}`;
  if (child.left > parent.right) {
    const from = parent.top + parent.height / 2;
    const to = child.top + child.height / 2;
    const middle = (parent.right + child.left) / 2;
    const curve = [point(middle, from), point(middle, to), point(child.left, to)];
    return `M ${point(parent.right, from)} C ${curve.join(" ")}`;
  }
  const x = parent.left + 22;
  return `M ${point(x, parent.bottom)} L ${point(x, child.top - 1)} m -4 -5 l 4 5 l 4 -5`;
}

function measure(container: HTMLElement): Wire[] {
  const origin = container.getBoundingClientRect();
  const nodes = [...container.querySelectorAll<HTMLElement>("[data-node]")];
  const boxes = new Map(nodes.map((node) => [node.dataset.node, node.getBoundingClientRect()]));
  return nodes.flatMap(({ dataset }) => {
    const [parent, child] = [boxes.get(dataset.parent), boxes.get(dataset.node)];
    if (!parent || !child) return [];
    return [{ path: pathBetween(parent, child, origin), kind: dataset.wire ?? "" }];
  });
}

export function Wires({ children }: { children: ReactNode }) {
  const content = useRef<HTMLDivElement>(null);
  const [wires, setWires] = useState<Wire[]>([]);
  useLayoutEffect(() => {
    const container = content.current;
    if (!container) return;
    const draw = () => setWires(measure(container));
    const resizes = new ResizeObserver(draw);
    for (const element of [container, ...container.children]) resizes.observe(element);
    const changes = new MutationObserver(draw);
    changes.observe(container, { subtree: true, childList: true, attributes: true });
    return () => {
      resizes.disconnect();
      changes.disconnect();
    };
  }, []);
  return (
    <div className="diagram">
      <svg className="wires" aria-hidden>
        {wires.map(({ path, kind }, index) => (
          <path key={index} d={path} className={kind} />
        ))}
      </svg>
      <div className="levels" ref={content}>
        {children}
      </div>
    </div>
  );
}
