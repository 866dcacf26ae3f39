import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';

interface NavLinkProps {
  href: string;
  /** By default, where the address begins with `href`. */
  current?: boolean;
  children: ReactNode;
}

export function NavLink({ href, current, children }: NavLinkProps): ReactNode {
  const [path] = useLocation();
  return (
    <Link href={href} aria-current={(current ?? path.startsWith(decodeURI(href))) ? 'page' : undefined}>
      {children}
    </Link>
  );
}
