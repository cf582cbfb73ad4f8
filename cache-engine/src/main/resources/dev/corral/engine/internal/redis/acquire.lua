-- KEYS: entry, lease. ARGV: lease, its TTL, the head of the rejected entry, a lease to replace.
-- Returns {1} if granted, {0} if there is another entry, or {holder, its TTL}.
-- Where no entry is expected, one command reads both keys.
local found = ARGV[3] == '' and redis.pcall('MGET', KEYS[1], KEYS[2])
if not found or found.err then
  found = {ARGV[3] ~= '*' and redis.pcall('GETRANGE', KEYS[1], 0, 11), redis.call('GET', KEYS[2])}
end
local entry, held = found[1], found[2]
if type(entry) == 'string' and entry ~= '' and entry ~= ARGV[3] then
  return {0}
end
-- A trailing plus sign says that somebody is waiting to be told of the lease's end.
local holder, waited = string.match(held or '', '^(.-)(%+?)$')
if not held or holder == ARGV[1] or holder == ARGV[4] or ARGV[4] == '*' then
  redis.call('SET', KEYS[2], ARGV[1] .. waited, 'PX', ARGV[2])
  return {1}
end
if waited == '' then
  redis.call('APPEND', KEYS[2], '+')
end
return {holder, redis.call('PTTL', KEYS[2])}
