// The page's requests to the Worker, other than those that `useChat` and `syncChat` make.

interface Account {
  user: string;
  /** These two are in dollars, for today. */
  cap: number;
  left: number;
}

export interface Conversation {
  id: string;
  title: string;
}

export interface Overview {
  account: Account;
  conversations: Conversation[];
}

async function request(method: string, path: string, body?: object): Promise<Response> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response;
  throw new Error(`The server answered ${response.status}.`, { cause: response.status });
}

/** Returns `null` if nobody is signed in. It has the 50 newest conversations: pass the list's `cursor` for more. */
export async function loadOverview(): Promise<Overview | null> {
  try {
    const [account, list] = await Promise.all([request("GET", "account"), request("GET", "chat?limit=50")]);
    return { account: await account.json(), conversations: (await list.json()).conversations };
  } catch (error) {
    if ((error as Error).cause === 401) return null;
    throw error;
  }
}

export function renameConversation(id: string, title: string): Promise<Response> {
  return request("PATCH", `chat?id=${encodeURIComponent(id)}`, { title });
}

export function deleteConversation(id: string): Promise<Response> {
  return request("DELETE", `chat?id=${encodeURIComponent(id)}`);
}

/** `useChat`'s own `stop` only closes the stream, and the run would go on. */
export function stopRun(id: string): Promise<Response> {
  return request("POST", `chat/${encodeURIComponent(id)}/stop`);
}
