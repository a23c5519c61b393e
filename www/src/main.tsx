import { render } from "preact";
import { followAddress } from "./state/library";
import { adoptOldKeys } from "./state/old-keys";
import { App } from "./ui/app";
import "./styles/index.css";

adoptOldKeys();
render(<App />, document.body);
followAddress();
