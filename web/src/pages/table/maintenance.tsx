import { CircleCheck, Wrench } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import { refresh, useApi, useChange } from "../../api/hooks.ts";
import type {
  MaintenanceReport,
  MaintenanceRequest,
  MaintenanceRun,
  MaintenanceRuns,
  MaintenanceStep,
} from "../../api/types.ts";
import { bytes, duration, plural, tally } from "../../lib/format.ts";
import { useOffset } from "../../lib/navigation.ts";
import { useVisit } from "../../shell/context.ts";
import { Button } from "../../ui/button.tsx";
import { Confirm } from "../../ui/confirm.tsx";
import { Grid } from "../../ui/grid.tsx";
import { Card, Pager } from "../../ui/layout.tsx";
import { Alert, Answer } from "../../ui/states.tsx";
import { Badge, type Tone, When } from "../../ui/values.tsx";
import type { TabProps } from "./tab.ts";

const limit = 10;

const actions: Record<string, string> = {
  rewrite_data_files: "Compact data files",
  convert_equality_deletes: "Convert equality deletes",
  rewrite_position_delete_files: "Compact delete files",
  remove_dangling_deletes: "Remove dangling deletes",
  rewrite_manifests: "Rewrite manifests",
  expire_snapshots: "Expire old snapshots",
  remove_orphan_files: "Delete orphan files",
};

const tones: Record<MaintenanceStep["outcome"] | MaintenanceRun["status"], Tone> = {
  planned: "neutral",
  skipped: "neutral",
  running: "accent",
  done: "good",
  yielded: "warning",
  interrupted: "warning",
  failed: "bad",
};

function titleOf({ action }: MaintenanceStep): string {
  return actions[action] ?? action;
}

function StepName(step: MaintenanceStep) {
  return (
    <>
      <strong>{titleOf(step)}</strong>
      <div className="muted small">{step.note}</div>
    </>
  );
}

function Report({ report: { steps, error } }: { report: MaintenanceReport }) {
  return (
    <>
      {steps.length > 0 && (
        <Grid
          label="Steps"
          rows={steps}
          columns={[
            { title: "Step", cell: (step) => <StepName {...step} /> },
            { title: "Removes", cell: ({ removed }) => tally(removed) },
            { title: "Writes", cell: ({ added }) => tally(added) },
            {
              title: "Outcome",
              kind: "tight",
              cell: ({ outcome }) => <Badge tone={tones[outcome]}>{outcome}</Badge>,
            },
          ]}
        />
      )}
      {error && (
        <div className="inset">
          <Alert message={error} />
        </div>
      )}
    </>
  );
}

type DialogProps = TabProps & { plan: MaintenanceReport; onClose: () => void };

function RunDialog({ table, path, plan, onClose }: DialogProps) {
  const steps = plan.steps.filter(({ outcome }) => outcome === "planned");
  return (
    <Confirm
      title={`Run maintenance on ${table.name}?`}
      action="Run maintenance"
      isDangerous={plan.freed.files > 0}
      change={useChange<MaintenanceRequest>(`${path}/maintenance/runs`)}
      request={{ uuid: table.seen.uuid }}
      onClose={onClose}
    >
      <ul className="notes">
        {steps.map((step) => (
          <li key={step.action}>
            {titleOf(step)} <span className="muted">({tally(step.removed)})</span>
          </li>
        ))}
      </ul>
      {plan.freed.files > 0 && (
        <p>
          <strong>It deletes {tally(plan.freed)} from storage for good.</strong>
        </p>
      )}
      <p className="muted">
        No row changes, and readers and writers carry on. Snapshots that are past the table's
        retention expire, and can then no longer be read or rolled back to.
      </p>
    </Confirm>
  );
}

/** Planning reads every manifest several times, and would slow down the figures above it. */
type MaintenanceProps = TabProps & { mayPlan: boolean };

function PlanCard({ table, path, mayPlan, isRunning }: MaintenanceProps & { isRunning: boolean }) {
  const { maintainEveryMs: every } = useVisit().session;
  const enabled = mayPlan && !isRunning;
  const query = useApi<MaintenanceReport>(`${path}/maintenance/plan`, {}, { enabled });
  const [confirming, setConfirming] = useState<MaintenanceReport>();
  const hasWork = query.data?.steps.some(({ outcome }) => outcome === "planned");
  const button = table.mayWrite ? (
    <Button
      tone="primary"
      icon={Wrench}
      isDisabled={!hasWork && !isRunning}
      isPending={isRunning}
      onPress={() => setConfirming(query.data)}
    >
      {isRunning ? "Running…" : "Run maintenance…"}
    </Button>
  ) : (
    <span className="muted small">Running it needs the write privilege.</span>
  );
  const schedule = every === null ? "" : ` The server also runs it every ${duration(every)}.`;
  return (
    <Card
      title="Maintenance"
      hint={`What a run would do now. The sizes of rewrites are estimates.${schedule}`}
      actions={button}
    >
      {isRunning ? (
        <p className="inset muted">A run is under way. You can leave this page.</p>
      ) : (
        <Answer to={query} waiting="Working out what is worth doing">
          {(plan) =>
            plan.steps.length || plan.error ? (
              <Report report={plan} />
            ) : (
              <p className="inset row">
                <CircleCheck className="plus" /> Nothing is worth doing.
              </p>
            )
          }
        </Answer>
      )}
      {confirming && (
        <RunDialog
          table={table}
          path={path}
          plan={confirming}
          onClose={() => setConfirming(undefined)}
        />
      )}
    </Card>
  );
}

function Run({ run, isLatest }: { run: MaintenanceRun; isLatest: boolean }) {
  const by = run.trigger === "schedule" ? "on schedule" : `by ${run.principal ?? "the console"}`;
  const facts = run.finished !== null && [
    plural(run.steps.length, "step"),
    `freed ${bytes(run.freed.bytes)}`,
    `took ${duration(run.finished - run.started)}`,
  ];
  return (
    <details open={isLatest}>
      <summary>
        <Badge tone={tones[run.status]}>{run.status}</Badge>
        <span className="grow">
          <When time={run.started} /> <span className="muted">{by}</span>
        </span>
        {facts && <span className="muted">{facts.join(" · ")}</span>}
      </summary>
      <Report report={run} />
      {!run.steps.length && !run.error && <p className="inset muted">No step is on record.</p>}
    </details>
  );
}

const hasRunning = ({ items }: MaintenanceRuns) => items.some((run) => run.status === "running");

/** When a run ends, every figure on the page is out of date. A short one is never seen running. */
function useRefreshAfterRun(runs: MaintenanceRuns | undefined) {
  const lastEnd = runs && Math.max(0, ...runs.items.map(({ finished }) => finished ?? 0));
  const known = useRef(lastEnd);
  useEffect(() => {
    if (lastEnd === undefined) return;
    if (lastEnd > (known.current ?? lastEnd)) refresh();
    known.current = lastEnd;
  }, [lastEnd]);
}

export function Maintenance({ table, path, mayPlan }: MaintenanceProps) {
  const [offset, setOffset] = useOffset("offset");
  const asked = { offset, limit };
  const runs = useApi(`${path}/maintenance/runs`, asked, { pollWhile: hasRunning });
  const isRunning = runs.data !== undefined && hasRunning(runs.data);
  useRefreshAfterRun(runs.data);
  return (
    <>
      <PlanCard table={table} path={path} mayPlan={mayPlan} isRunning={isRunning} />
      <Card title="Past runs">
        <Answer to={runs}>
          {(page) => (
            <>
              {!page.total && (
                <p className="inset muted">
                  None yet. Runs from here and from <code>bergy serve --maintain</code> are listed.
                </p>
              )}
              {page.items.map((run, index) => (
                <Run key={run.id} run={run} isLatest={page.offset + index === 0} />
              ))}
              <Pager page={page} size={limit} of="runs" onChange={setOffset} />
            </>
          )}
        </Answer>
      </Card>
    </>
  );
}
