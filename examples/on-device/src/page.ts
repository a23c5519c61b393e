// The elements of index.html.

function find<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export const page = {
  status: find("status"),
  progress: find<HTMLProgressElement>("progress"),
  order: find<HTMLSelectElement>("order"),
  messages: find("messages"),
  privateNote: find("private-note"),
  form: find<HTMLFormElement>("form"),
  message: find<HTMLInputElement>("message"),
  isPrivate: find<HTMLInputElement>("is-private"),
  send: find<HTMLButtonElement>("send"),
  stop: find<HTMLButtonElement>("stop"),
  restart: find<HTMLButtonElement>("restart"),
  sent: find("sent"),
};

export function addEntry(list: HTMLElement, title: string, text: string) {
  const heading = document.createElement("h3");
  const body = document.createElement("p");
  heading.textContent = title;
  body.textContent = text;
  list.appendChild(document.createElement("li")).append(heading, body);
  return { heading, body };
}
