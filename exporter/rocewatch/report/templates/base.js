"use strict";
document.documentElement.classList.add("scripted");

function remember(values) {
  history.replaceState({ ...history.state, ...values }, "");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const code = target.previousElementSibling;
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // Over plain HTTP there is no clipboard API.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  target.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

for (const details of document.querySelectorAll("details[data-key]")) {
  const key = `open ${details.dataset.key}`;
  details.open = history.state?.[key] ?? details.open;
  details.firstElementChild.addEventListener("click", () => remember({ [key]: !details.open }));
}

if (document.documentElement.dataset.refresh) {
  setTimeout(() => location.reload(), document.documentElement.dataset.refresh * 1000);
}
