import { render } from "preact";
import { keepAttachments } from "./state/draft";
import { followAddress } from "./state/library";
import { adoptOldKeys } from "./state/old-keys";
import { App } from "./ui/app";
import { stopOnEscape } from "./ui/chat/escape";
import "./styles/index.css";

adoptOldKeys();
render(<App />, document.body);
followAddress();
keepAttachments();
addEventListener("keydown", stopOnEscape);
