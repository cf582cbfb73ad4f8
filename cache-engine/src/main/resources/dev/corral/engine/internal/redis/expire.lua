-- KEYS: entry. ARGV: its head, its TTL.
if redis.pcall('GETRANGE', KEYS[1], 0, 11) ~= ARGV[1] then
  return {0}
end
return {redis.call('PEXPIRE', KEYS[1], ARGV[2])}
