-- KEYS: a tag's token. ARGV: a new token, the least TTL.
local token = redis.pcall('GET', KEYS[1])
if type(token) ~= 'string' or #token ~= #ARGV[1] or string.find(token, '%X') then
  redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  return {ARGV[1]}
end
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return {token}
