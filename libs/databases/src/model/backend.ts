import type { DatabaseClaim, DatabaseClass, Engine } from '@chandler/apis';
import type { Database, Settings } from './database.ts';
import type { Parameters } from './parameter-groups.ts';
import type { ClaimId, Location } from './names.ts';
import type { Tenancy } from './sql-port.ts';
import type { Refusal } from './verdict.ts';

interface Traits {
  /** Whether it has SQL databases and logins besides the master. */
  sql: boolean;
  /** `adds`: the old password goes on working until it is retired, and either change sets off whatever is pending. */
  newPassword: 'replaces' | 'adds';
  /** Whether a restored database has its source's password, version and storage, whatever is asked for. */
  restoreInherits: boolean;
  /** Whether it has continuous backups, which can outlive the database. */
  pointInTime: boolean;
  /** Whether those can be copied to a second region. Its provider then has `backupCopies`. */
  copiesBackups?: boolean;
  /** Whether AWS deletes one that is still being created. */
  abortsCreate: boolean;
  /** Whether its instances are deleted by calls of their own, which name no final snapshot. */
  deletesInParts?: boolean;
  /** Whether listings show tags. If not, ownership is repeated in the description. */
  listsTags: boolean;
  /** Its read replicas, if it has any: databases of their own that follow it, or members of its cluster. */
  replicas?: 'followers' | 'members';
  /** Whether a copy of a live database can share its storage, and so be ready at once. */
  clones?: boolean;
  /** Whether its storage grows unasked, so that `storageGB` only counts against the quota. */
  growsItself?: boolean;
}

/** One way for a claim to have a database. It is pure; its calls to AWS are a `Provider`. */
export interface Backend {
  /** It is stored, so it must never change. */
  name: string;
  engines: readonly Engine[];
  /** Whether a class puts its new databases here. A backend without this is the default for its engines. */
  chosenBy?(databaseClass: DatabaseClass): boolean;
  /** Set if its databases share a server, and so have no AWS resource, master or snapshots of their own. */
  shared?: {
    /** What stands in place of a region. */
    placeIn(databaseClass: DatabaseClass): string | undefined;
    tenancyAt(location: Location): Tenancy;
  };
  traits: Traits;
  masterUser: string;
  /** Set if it has parameter groups, which Chandler can then make. */
  parameters?: {
    familyOf(engine: Engine, version: string): string;
    /** What a new database needs where AWS's defaults are unsafe or get in an application's way. */
    defaultsOf(engine: Engine, version: string): Parameters;
    /** Whether a newly attached group takes effect only at a reboot. */
    needsReboot: boolean;
  };

  identifierFor(id: ClaimId): string;
  /** The AWS name of a DatabaseSnapshot, whose `id` this is. */
  requestedSnapshotName(id: ClaimId): string;
  /** Unique to one occasion, and so to its incarnation. It is stored before AWS hears of it. */
  snapshotNameOf(identifier: string, occasion: 'final' | 'scheduled' | 'upgrade', unique: string): string;
  /** The SQL database to make or, given an `existing` server that we did not just make, to connect to. */
  databaseNameFor(claim: DatabaseClaim, existing?: Database): string | undefined;

  /** Why it cannot give what the claim asks for, if so. */
  refusal?(claim: DatabaseClaim): Refusal | undefined;
  /** The settings of a new database: built-in defaults, under the class, under the claim. */
  desiredSettings(claim: DatabaseClaim, databaseClass: DatabaseClass): Settings;
  /** Those of `desired` that an existing database is held to, given what it has. */
  settingsToKeep(
    desired: Settings,
    claim: DatabaseClaim,
    database: Database,
    how: { adopted: boolean; databaseClass: DatabaseClass },
  ): Settings;
  /** The settings that follow the claim even when it has no class. */
  claimSettings(claim: DatabaseClaim): Settings;
  /** The storage, or usable memory, that these settings give. */
  capacityGB(settings: Settings): number | undefined;

  /** The least version that the class demands of a database that runs this one, whatever its claim says. */
  versionFloor?(claim: DatabaseClaim, databaseClass: DatabaseClass, running: string): string | undefined;
  /** What the class must say before a database may have this version, if anything. */
  versionFault?(version: string, databaseClass: DatabaseClass): string | undefined;
  majorOf(engine: Engine, version: string): string;
  /** A version that AWS reports, in the form in which AWS takes it. */
  requestableVersion(reported: string): string;
}
