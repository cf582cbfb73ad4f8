-- KEYS: entry, lease. ARGV: lease, entry, its TTL, channel, message and, for a refresh, the head
-- of the entry that must not outlive it.
local held = redis.call('GET', KEYS[2])
local filled = 0
if held == ARGV[1] or held == ARGV[1] .. '+' then
  -- SET comes first: after any other write, Redis would let it past maxmemory.
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
  redis.call('DEL', KEYS[2])
  filled = 1
elseif ARGV[6] and (ARGV[6] == '*' or redis.pcall('GETRANGE', KEYS[1], 0, 11) == ARGV[6]) then
  redis.call('DEL', KEYS[1])
end
if ARGV[6] or held == ARGV[1] .. '+' then
  redis.call('PUBLISH', ARGV[4], ARGV[5])
end
return {filled}
