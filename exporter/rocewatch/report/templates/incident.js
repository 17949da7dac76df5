const articles = [...document.querySelectorAll("article")];
const tabs = [...document.querySelectorAll("nav a")];
const places = JSON.parse(document.getElementById("places").textContent);
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// Both names may hold slashes, escaped or not, so each slash is tried as the one between them.
function incidentOf(name) {
  const parts = name.split("/");
  for (let cut = 1; cut <= parts.length; cut++) {
    const found = own(own(places, parts.slice(0, cut).join("/")), parts.slice(cut).join("/"));
    if (found !== undefined) return found;
  }
}

function select() {
  const name = decoded(location.hash.slice(1));
  // Two incidents can have one origin, so the tab that was clicked counts for more than the fragment.
  const clicked = tabs[history.state?.tab]?.hash === location.hash ? history.state.tab : undefined;
  const found = clicked ?? (incidentOf(name) ?? incidentOf(name.replaceAll("+", " ")));
  const shown = found in articles ? found : 0;
  articles.forEach((article, index) => (article.hidden = index !== shown));
  tabs.forEach((tab, index) => tab.setAttribute("aria-current", index === shown));
  if (tabs.length) tabs[0].parentNode.scrollTop = tabs[shown].offsetTop - tabs[0].offsetTop;
  const note = document.getElementById("selection");
  note.hidden = !name || found in articles;
  note.textContent =
    found === undefined
      ? `No incident in this report involves ${name}.${articles.length ? " The one below is another." : ""}`
      : `${name} is in an incident for which this page has no room: see rocewatch triage --json.`;
}

tabs.forEach((tab, index) =>
  tab.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState({ ...history.state, tab: index }, "", tab.hash);
    select();
  }),
);
addEventListener("popstate", select);
select();
