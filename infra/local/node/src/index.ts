export { HOST_ADDRESS } from './network.ts';
export { NODE_PROGRAMS, startNode, type LocalNode, type NodeOptions } from './node.ts';
