// The frame of every page. As in most apps, the route's code and the data come in requests of their own.
import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Route, Routes } from "react-router";
import { Links, useJson } from "./shared.jsx";

const Article = lazy(() => import("./article.jsx"));

function App() {
  const menu = useJson("/data/menu.json");
  return (
    <>
      <header>
        <img src="/assets/logo.svg" alt="Handbook" width="32" height="32" />
        <nav>{menu && <Links links={menu} />}</nav>
      </header>
      <main>
        <Suspense fallback={<p>Loading…</p>}>
          <Routes>
            <Route path="/" element={<Article />} />
            <Route path="/app/:name" element={<Article />} />
          </Routes>
        </Suspense>
      </main>
      <footer>A made-up handbook</footer>
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <App />
  </BrowserRouter>,
);
