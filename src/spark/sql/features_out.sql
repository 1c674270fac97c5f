-- Each user or URL with its edges, and what its edges that stay behind add up to. A user goes without an id or a hash.
with features as (
    select f, sort_array(collect_list(struct(q as query, n as count))) as edges,
        max(holders) - count(*) as other_queries, max(clicks) - sum(n) as other_clicks
    from sent
    group by f
), urls as (
    select /*+ broadcast(wanted) */ f, coalesce(min(url), '') as url,
        max_by(title, struct(octet_length(title), title)) as title
    from (select shiftleft(xxhash64(page), 1) | 1 as f, url, title from rows where page is not null)
    semi join (select f from features where f & 1 = 1) as wanted using (f)
    group by f
)
select url, title, edges, other_queries, other_clicks
from features left join urls using (f)
where f & 1 = 0 or url is not null
order by url, title, edges, other_queries, other_clicks
