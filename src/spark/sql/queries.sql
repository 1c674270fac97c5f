-- A row for each query as it was written, one for each reason to skip rows, and one for the rows of bots.
select xxhash64(query) as q, query, if(is_bot, 'bot', fault) as fault, count(*) as rows, sum(clicks) as searches, max(bytes) as longest
from rows
group by query, if(is_bot, 'bot', fault)
