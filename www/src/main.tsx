import { render } from "preact";
import { openFirstConversation } from "./state/library";
import { App } from "./ui/app";
import "./styles/index.css";

render(<App />, document.body);
openFirstConversation();
