-- The log's rows with those of bots blanked, and those of crowds left without a user.
select /*+ broadcast(heavy) */ fault, clicks, bytes, coalesce(not is_crowd, false) as is_bot,
    if(u is null, user, null) as user,
    if(u is null or is_crowd, query, null) as query,
    if(u is null or is_crowd, url, null) as url,
    if(u is null or is_crowd, title, null) as title,
    if(u is null or is_crowd, page, null) as page
from logged left join heavy on user is not null and xxhash64(user) = u
