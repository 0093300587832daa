/** Matches our scrapes by `job`, the service's name: other operators export controller-runtime's metrics too. */
export const OUR_JOBS = 'job=~"database-claim-operator|website-operator"';
