-- KEYS: entry, lease. ARGV: lease, entry, its TTL, channel, message, the largest entry that the
-- message may carry and, for a refresh, the head of the entry that must not outlive it.
-- Returns whether it filled and, if it published, how many heard that.
local held = redis.call('GET', KEYS[2])
local waited = held == ARGV[1] .. '+'
local filled = 0
if held == ARGV[1] or waited then
  -- SET comes first: after any other write, Redis would let it past maxmemory.
  redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
  redis.call('DEL', KEYS[2])
  filled = 1
elseif ARGV[7] and (ARGV[7] == '*' or redis.pcall('GETRANGE', KEYS[1], 0, 11) == ARGV[7]) then
  redis.call('DEL', KEYS[1])
end
if not waited and not ARGV[7] then
  return {filled}
end
local news = ARGV[5]
if #ARGV[2] <= tonumber(ARGV[6]) then
  local line = string.gsub(ARGV[2], '[%%\n]', {['%'] = '%p', ['\n'] = '%n'})
  news = news .. '\n#entry:{' .. ARGV[1] .. ' ' .. line .. '}'
end
return {filled, redis.call('PUBLISH', ARGV[4], news) or 0}
