/**
 * DEMO ONLY: this believes a cookie that the page sets, so anyone can be any user. Check your own session here, and
 * return the user's id as `owner`, or `undefined` for a 401.
 */
export function authorize(request: Request): { owner: string } | undefined {
  const owner = request.headers.get("cookie")?.match(/(?:^|; )demo_user=(\w{1,32})(?:;|$)/)?.[1];
  return owner ? { owner } : undefined;
}
