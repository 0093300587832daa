export { defineController, leaseNameOf, watch, type Context, type Controller, type Operator } from './definition.ts';
export type { EventReport } from './events/event-recorder.ts';
export { runOperator, type Setup } from './operator/run-operator.ts';
export { DEFAULT_NAMESPACE, duration, OperatorSettings, readSettings } from './operator/settings.ts';
export { startOperator, type RunningOperator, type Term } from './operator/start-operator.ts';
export { rbacFor, rulesFor, type OperatorRules, type PolicyRule } from './rbac.ts';
export { intentChanged } from './reconcile/triggers.ts';
export { PAUSED_ANNOTATION, timestamp } from './status/next-status.ts';
export { condition, StalledError, type ConditionReport, type Outcome, type Released } from './status/outcome.ts';
