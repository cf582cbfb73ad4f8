-- The plain case of acquire.lua for several keys: no entry, and no lease.
-- KEYS: the entries, then their leases. ARGV: each lease and its TTL.
-- Returns the places of those that it left alone.
local count = #KEYS / 2
local entries = redis.call('MGET', unpack(KEYS, 1, count))
local left = {}
for i = 1, count do
  if entries[i] or not redis.call('SET', KEYS[count + i], ARGV[2 * i - 1], 'NX', 'PX', ARGV[2 * i]) then
    left[#left + 1] = i
  end
end
return left
