import { type ReactNode, useEffect, useState } from 'react';

interface Stop {
  id: string;
  title: string;
  faulty?: boolean;
}

/** Links to the sections of the page. It marks the one that is being read. */
export function Rail({ stops }: { stops: Stop[] }): ReactNode {
  const [current, setCurrent] = useState(stops[0]?.id);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && setCurrent(target.id)),
      { rootMargin: '-15% 0px -84%' },
    );
    for (const section of document.querySelectorAll('.builder section[id]')) observer.observe(section);
    return () => observer.disconnect();
  }, []);
  return (
    <nav className="rail" aria-label="Sections">
      {stops.map(({ id, title, faulty }) => (
        <a key={id} href={`#${id}`} className={faulty ? 'faulty' : undefined} aria-current={id === current}>
          {title}
        </a>
      ))}
    </nav>
  );
}
