-- KEYS: lease. ARGV: lease, channel, message for its waiters.
local held = redis.call('GET', KEYS[1])
if held ~= ARGV[1] and held ~= ARGV[1] .. '+' then
  return {0}
end
redis.call('DEL', KEYS[1])
if held ~= ARGV[1] then
  redis.call('PUBLISH', ARGV[2], ARGV[3])
end
return {1}
