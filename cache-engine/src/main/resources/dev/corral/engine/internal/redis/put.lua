-- KEYS: entry, lease. ARGV: entry, its TTL, the head that it may replace, deadline, channel, message.
-- Returns {1} if stored, {0} if there is another entry, or {} if its sender has given up on it.
local clock = redis.call('TIME')
if clock[1] * 1000 + clock[2] / 1000 > tonumber(ARGV[4]) then
  return {}
end
if ARGV[3] ~= '*' then
  local head = redis.pcall('GETRANGE', KEYS[1], 0, 11)
  if type(head) == 'string' and head ~= '' and head ~= ARGV[3] then
    return {0}
  end
end
-- SET comes first: after any other write, Redis would let it past maxmemory.
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
redis.call('DEL', KEYS[2])
redis.call('PUBLISH', ARGV[5], ARGV[6])
return {1}
