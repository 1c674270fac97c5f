-- The rows of bots count as read.
select nullif(fault, 'bot') as fault, count_if(fault is null) as queries, sum(rows) as rows,
    max(longest) as longest
from queries
group by 1
