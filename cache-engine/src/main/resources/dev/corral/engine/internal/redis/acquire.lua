-- KEYS: entry, lease. ARGV: lease, its TTL, the head of the rejected entry, a lease to replace.
-- Returns {1} if granted, {0} if there is another entry, or {holder, its TTL}.
if ARGV[3] ~= '*' then
  local head = redis.pcall('GETRANGE', KEYS[1], 0, 11)
  if type(head) == 'string' and head ~= '' and head ~= ARGV[3] then
    return {0}
  end
end
if redis.call('SET', KEYS[2], ARGV[1], 'NX', 'PX', ARGV[2]) then
  return {1}
end
local held = redis.call('GET', KEYS[2])
-- A trailing plus sign says that somebody is waiting to be told of the lease's end.
local holder, waited = string.match(held, '^(.-)(%+?)$')
if holder == ARGV[1] or holder == ARGV[4] or ARGV[4] == '*' then
  redis.call('SET', KEYS[2], ARGV[1] .. waited, 'PX', ARGV[2])
  return {1}
end
if waited == '' then
  redis.call('APPEND', KEYS[2], '+')
end
return {holder, redis.call('PTTL', KEYS[2])}
