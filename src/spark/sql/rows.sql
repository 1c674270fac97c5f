-- The log's rows, each with the reason to skip it if there is one. `cells` has the columns by role, as text.
from cells
|> select is_misshapen, trim(query) as query, trim(clicks) as count_text, trim(day) as day_text,
    if(array_contains(split(:missing, '\t'), lower(trim(user))), null, trim(user)) as user,
    if(array_contains(split(:missing, '\t'), lower(trim(url))), null, trim(url)) as url,
    if(array_contains(split(:missing, '\t'), lower(trim(title))), null, trim(title)) as title,
    concat_ws('', query, user, url, title) as whole
|> extend
    case
        when not :has_clicks then 1
        when url is null and nullif(count_text, '') is null then 0
        else try_cast(count_text as double)
    end as clicks,
    case
        when day_text rlike '^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]' then try_cast(replace(day_text, '/', '-') as date)
        when day_text rlike '^20[0-9]{6}([0-9]{2}){0,3}$' then try_to_timestamp(left(day_text, 8), 'yyyyMMdd')::date
        when day_text rlike '^[0-9]{10}([0-9]{3}){0,3}$' then timestamp_seconds(left(day_text, 10)::long)::date
    end as day
-- Rows outside the dates are not counted, so that Spark can pass over their partitions.
|> where day is null or day between :since::date and :until::date
|> extend
    case
        when is_misshapen then 'wrong_columns'
        when :header <> '' and concat_ws('', query, url) = :header then 'repeated_header'
        when not is_valid_utf8(whole) or contains(whole, '\uFFFD') or contains(whole, '\0') then 'broken_bytes'
        when query is null or array_contains(split(:no_query, '\t'), query) then 'no_query'
        when day is null and day_text <> '' then 'invalid_date'
        when clicks is null or not clicks between 0 and 4e9 or clicks % 1 <> 0 then 'invalid_count'
    end as fault
-- Faulty rows are blanked, since a filter would be pushed down with a copy of all the work above.
|> select fault, if(fault is null, query, null) as query, if(fault is null, user, null) as user,
    if(fault is null and clicks > 0, url, null) as url, if(fault is null and clicks > 0, title, null) as title,
    greatest(clicks, 1) as clicks, octet_length(whole) as bytes
-- A page without a URL goes by its title, after a tab that no URL starts with.
|> extend coalesce(url, concat('\t', title)) as page
