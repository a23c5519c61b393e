// DEMO ONLY: replace this with your own sign-in, together with worker/session.ts.

const USERS = ["Alice", "Bob", "Carol"];

function become(user: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: older browsers have no other way to set a cookie
  document.cookie = `demo_user=${user}; path=/; samesite=strict`;
  location.assign("/");
}

export function signOut(): void {
  become("");
}

export function DemoSignIn() {
  return (
    <main className="sign-in">
      <h1>Support</h1>
      <p>This is a demo sign-in. It has no passwords, so anyone can be any of these users.</p>
      {USERS.map((user) => (
        <button key={user} type="button" className="primary" onClick={() => become(user)}>
          Sign in as {user}
        </button>
      ))}
    </main>
  );
}
