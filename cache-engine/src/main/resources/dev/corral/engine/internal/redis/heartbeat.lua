-- KEYS: mark. ARGV: the mark expected, the next, its TTL, echo channel, echo.
-- Returns the mark found and the time. An unexpected mark stays, in case the reply is lost.
local mark = redis.call('GET', KEYS[1]) or ''
local time = redis.call('TIME')
if mark == ARGV[1] or ARGV[1] == '*' then
  if redis.pcall('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]).err then
    -- A full Redis lets a script write once it has deleted. Any other refusal is raised here.
    redis.call('DEL', KEYS[1])
    redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
  end
end
redis.call('PUBLISH', ARGV[4], ARGV[5])
return {mark, time[1], time[2]}
