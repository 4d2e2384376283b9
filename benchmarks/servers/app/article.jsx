// One page of the handbook, drawn from its JSON file.
import { useParams } from "react-router";
import { Links, useJson } from "./shared.jsx";

export default function Article() {
  const page = useJson(`/data/${useParams().name ?? "home"}.json`);
  if (!page) return <p>Loading…</p>;
  return (
    <article>
      <title>{page.title}</title>
      <h1>{page.title}</h1>
      {page.sections.map(({ heading, paragraphs, code }, number) => (
        <section key={number}>
          <h2>{heading}</h2>
          {paragraphs.map((text) => <p key={text}>{text}</p>)}
          <pre><code>{code}</code></pre>
        </section>
      ))}
      <h2>See also</h2>
      <Links links={page.links} />
    </article>
  );
}
