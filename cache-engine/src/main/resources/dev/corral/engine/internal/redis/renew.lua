-- KEYS: lease. ARGV: lease, its TTL.
local held = redis.call('GET', KEYS[1])
if held ~= ARGV[1] and held ~= ARGV[1] .. '+' then
  return {0}
end
return {redis.call('PEXPIRE', KEYS[1], ARGV[2])}
