-- KEYS: entries with their leases, and tags' tokens. ARGV: channel, message.
redis.call('DEL', unpack(KEYS))
redis.call('PUBLISH', ARGV[1], ARGV[2])
return {1}
