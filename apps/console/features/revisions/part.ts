import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { Configuration } from '#libs/configuration/schema';

/** What each section of the configuration's form is given. */
export interface PartProps {
  config: Configuration;
  revision: Revision | undefined;
  readOnly: boolean;
  /** A field that is set to undefined is removed. */
  set: (fields: Partial<Configuration>) => void;
}
