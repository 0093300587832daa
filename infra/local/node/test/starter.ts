import { readlinkSync } from 'node:fs';
import { busyboxImage } from '@chandler/images';
import { startNode } from '../src/index.ts';

const node = await startNode({ images: [await busyboxImage()] });
await node.kubectl('run', 'sleeper', '--image=busybox:stable', '--', 'sleep', '4242');
await node.kubectl('wait', 'pod/sleeper', '--for=condition=Ready', '--timeout=90s');
const namespace = readlinkSync(node.network.namespaces[0].replace(/^--net=(.*)net$/, '$1user'));
console.log(JSON.stringify({ namespace, url: node.url }));
