-- The plain case of fill.lua for several keys: the lease is held, and nobody waits.
-- KEYS: the entries, then their leases. ARGV: each lease, its entry and the entry's TTL.
-- Returns the places of those that it left alone.
local count = #KEYS / 2
local held = redis.call('MGET', unpack(KEYS, count + 1))
local ended, left, filled = {}, {}, {}
for i = 1, count do
  if held[i] == ARGV[3 * i - 2] and not filled[held[i]] then
    redis.call('SET', KEYS[i], ARGV[3 * i - 1], 'PX', ARGV[3 * i])
    filled[held[i]] = true
    ended[#ended + 1] = KEYS[count + i]
  else
    left[#left + 1] = i
  end
end
if #ended > 0 then
  redis.call('DEL', unpack(ended))
end
return left
