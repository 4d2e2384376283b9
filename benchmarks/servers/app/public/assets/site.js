// The static pages' script. Like most such scripts, it adds comforts and no content.
for (const block of document.querySelectorAll("pre")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", () => navigator.clipboard.writeText(block.textContent));
  block.after(button);
}
