// No library at all. Its start is subtracted from every cold start.

export function create() {}
