import { field, type Rule } from '@chandler/schema';
import * as z from 'zod';
import { objectName } from './website-container.ts';
import { annotations } from './website-pods.ts';

const hostOrWildcard = z
  .string()
  .max(253)
  .regex(
    /^(\*\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/,
  );

const certificateIssuer = z.object({
  name: objectName.describe('Its name.'),
  kind: z.enum(['ClusterIssuer', 'Issuer']).optional().describe('By default ClusterIssuer.'),
});

const gateway = z.object({
  name: objectName.describe('Its name.'),
  namespace: z
    .string()
    .max(63)
    .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/)
    .optional()
    .describe("Its namespace. By default, the Website's."),
  sectionName: objectName.optional().describe('One of its listeners. By default, all that allow the route.'),
});

export const trafficFields = {
  host: z
    .string()
    .max(253)
    .regex(/^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/)
    .optional()
    .describe('A DNS name, such as shop.example.com, at which an Ingress serves the Website with TLS.'),
  // An HTTPRoute takes 16, and `host` may be one of them.
  hosts: field(z.array(hostOrWildcard).max(15), { listType: 'set' })
    .optional()
    .describe(
      'More DNS names, in addition to `host` or instead of it. Each may be a wildcard, such as *.shop.example.com.',
    ),
  tlsSecretName: objectName
    .optional()
    .describe("The Secret with the certificate for the hosts. By default, the Website's name and -tls."),
  certificateIssuer: certificateIssuer.optional().describe('The cert-manager issuer that fills that Secret.'),
  ingressClassName: objectName.optional().describe("The class of the Ingress. By default, the cluster's."),
  ingressAnnotations: annotations
    .optional()
    .describe('Annotations for the Ingress. Only those that the platform team allows may be used.'),
  gateway: gateway.optional().describe('A Gateway that serves the hosts through an HTTPRoute, in place of an Ingress.'),
};

export const trafficRules: Rule[] = [
  {
    rule: 'has(self.host) || (has(self.hosts) && size(self.hosts) > 0) || !has(self.gateway)',
    message: 'a gateway needs host or hosts',
  },
  {
    rule: '!(has(self.tlsSecretName) || has(self.certificateIssuer) || has(self.ingressClassName) || has(self.ingressAnnotations)) || !has(self.gateway)',
    message:
      'tlsSecretName, certificateIssuer, ingressClassName and ingressAnnotations are for an Ingress; a Gateway has its own certificates',
  },
];
