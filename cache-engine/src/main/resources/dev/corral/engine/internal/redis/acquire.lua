-- KEYS: entry, lease. ARGV: lease, its TTL, the head of the rejected entry, a lease to replace.
-- Returns {1} if granted, {0} if there is another entry, or {holder, its TTL}.
local free = redis.call('SET', KEYS[2], ARGV[1], 'NX', 'PX', ARGV[2])
local waited = ''
if not free then
  -- A trailing plus sign says that somebody is waiting to be told of the lease's end.
  local holder
  holder, waited = string.match(redis.call('GET', KEYS[2]), '^(.-)(%+?)$')
  if holder ~= ARGV[1] and holder ~= ARGV[4] and ARGV[4] ~= '*' then
    if waited == '' then
      redis.call('APPEND', KEYS[2], '+')
    end
    return {holder, redis.call('PTTL', KEYS[2])}
  end
end
if ARGV[3] ~= '*' then
  local head = redis.pcall('GETRANGE', KEYS[1], 0, 11)
  if type(head) == 'string' and head ~= '' and head ~= ARGV[3] then
    if free then
      redis.call('DEL', KEYS[2])
    end
    return {0}
  end
end
if not free then
  redis.call('SET', KEYS[2], ARGV[1] .. waited, 'PX', ARGV[2])
end
return {1}
