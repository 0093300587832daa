export { run } from './whole.bundle.ts';
