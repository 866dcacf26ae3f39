import { BookOpen, Check, ChevronDown, LogOut, WifiOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import { actorName } from '#libs/wording/people';
import { BASE_PATH } from '../base/api/base.js';
import { useRead } from '../base/api/queries.js';
import { signOut, useMay, useSession } from '../base/api/session.js';
import { useStored } from '../base/api/stored.js';
import { Boundary } from '../base/ui/boundary.js';
import { Menu, MenuItem, MenuSeparator } from '../base/ui/menu.js';
import { NavLink } from '../base/ui/nav-link.js';
import { announceFailure } from '../base/ui/toasts.js';
import icon from './icon.svg';
import { theme } from './theme.js';

const THEMES = [
  [undefined, 'System theme'],
  ['light', 'Light theme'],
  ['dark', 'Dark theme'],
] as const;

export function Frame({ children }: { children: ReactNode }): ReactNode {
  const { connected } = useSession();
  const [path] = useLocation();
  useEffect(() => void scrollTo(0, 0), [path]);
  const [readsAgents, readsRuns, audits] = [useMay('readAgents'), useMay('readRuns'), useMay('audit')];
  const readsLog = useMay('readLog');
  const waiting = useRead('listApprovals', readsRuns && { status: 'pending' }).data;
  return (
    <>
      <header className="top">
        <a className="skip" href="#content">
          Skip to the content
        </a>
        <div className="top-row">
          <Link href="/" className="brand">
            <img src={icon} alt="" width={22} height={22} />
            <span>Revline</span>
          </Link>
          <nav aria-label="Main">
            {readsAgents && (
              <NavLink href="/" current={/^\/($|agents|new)/.test(path)}>
                Agents
              </NavLink>
            )}
            {readsRuns && <NavLink href="/runs">Runs</NavLink>}
            {readsRuns && (
              <NavLink href="/approvals">
                Approvals
                {!!waiting?.items.length && (
                  <span className="count">{`${waiting.items.length}${waiting.next ? '+' : ''}`}</span>
                )}
              </NavLink>
            )}
            {readsLog && <NavLink href="/notices">Notices</NavLink>}
            {audits && <NavLink href="/members">Members</NavLink>}
            {audits && <NavLink href="/witnesses">Witnesses</NavLink>}
          </nav>
          <MemberMenu />
        </div>
        <div role="status">
          {!connected && (
            <p className="offline">
              <WifiOff /> Connection lost. What you see may be out of date, and what you type is kept. Trying again…
            </p>
          )}
        </div>
      </header>
      <main id="content" tabIndex={-1}>
        <Boundary key={path.split('/', 3).join('/')}>{children}</Boundary>
      </main>
    </>
  );
}

function MemberMenu(): ReactNode {
  const { me, workspace } = useSession();
  const chosen = useStored(theme);
  const name = me.person?.name ?? me.name;
  return (
    <Menu
      className="quiet member"
      trigger={
        <>
          <span className="avatar" aria-hidden>
            {[...name][0]}
          </span>
          <span className="member-name clip">{name}</span>
          <ChevronDown className="wide-only" />
        </>
      }
    >
      <p className="menu-note">
        {actorName(me.name, me.person)}, {me.role} in {workspace}
      </p>
      {THEMES.map(([value, label]) => (
        <MenuItem key={label} onClick={() => theme.set(value)}>
          <Check className={value === chosen ? undefined : 'invisible'} /> {label}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem onClick={() => open(`${BASE_PATH}/docs`)}>
        <BookOpen /> API reference
      </MenuItem>
      <MenuItem onClick={() => void signOut().catch(announceFailure)}>
        <LogOut /> Sign out
      </MenuItem>
    </Menu>
  );
}
