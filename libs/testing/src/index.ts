export { startControlPlane, type ControlPlane, type ControlPlaneOptions } from './control-plane/control-plane.ts';
export { testCrashPoints, type CrashReport, type CrashTest } from './crash-points/test-crash-points.ts';
export {
  CRASH_MODES,
  crashPointsOf,
  interceptWrites,
  type CrashPoint,
  type WriteNamer,
} from './crash-points/writes.ts';
export { startFaultProxy, type Exchange, type Fault, type FaultProxy } from './fault-proxy.ts';
export { startMoto, type Moto } from './moto.ts';
export { startRecordedRedis, type RecordedRedis } from './recorded-redis.ts';
export {
  serviceAccountKubeconfig,
  serviceAt,
  startService,
  type Network,
  type Service,
  type ServiceOptions,
} from './service.ts';
export { startSpanReceiver, type SpanReceiver } from './span-receiver.ts';
export { startValkey, type Valkey } from './valkey.ts';
export { startVault, type Vault } from './vault.ts';
