export const POSTGRES_GROUP = 'database.kubedaily.com';

export const POSTGRES_ANNOTATIONS = {
  /** Each new value asks for one switchover. */
  switchover: `${POSTGRES_GROUP}/switchover`,
  /** Names the member with the newest data, when Patroni's record of that is lost. */
  startFrom: `${POSTGRES_GROUP}/start-from`,
  /** With status.archive as its value, deleting the cluster deletes the members' volumes. */
  deleteVolumes: `${POSTGRES_GROUP}/delete-volumes`,
  /** Likewise for the backups' volume. */
  deleteBackups: `${POSTGRES_GROUP}/delete-backups`,
  /** With status.archive as its value, a deleted cluster stops although claims have databases on it. */
  stopHosting: `${POSTGRES_GROUP}/stop-hosting`,
};
