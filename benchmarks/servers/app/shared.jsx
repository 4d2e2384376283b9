// What the frame and the article both use.
import { useEffect, useState } from "react";
import { Link } from "react-router";

export function useJson(url) {
  const [data, setData] = useState(null);
  useEffect(() => {
    fetch(url).then((response) => response.json()).then(setData);
  }, [url]);
  return data;
}

export function Links({ links }) {
  return (
    <ul>
      {links.map(([path, title]) => (
        <li key={path}><Link to={path}>{title}</Link></li>
      ))}
    </ul>
  );
}
