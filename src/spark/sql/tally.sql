-- The rows of bots count as read.
select if(fault in ('bot', 'ambiguous_date'), null, fault) as fault, count_if(fault is null) as queries,
    sum(rows) as rows, max(longest) as longest, count_if(fault = 'ambiguous_date') > 0 as has_ambiguous_date
from queries
group by 1
