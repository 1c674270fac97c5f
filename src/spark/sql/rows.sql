-- The log's rows, each with the reason to skip it if there is one.
from parsed
|> select is_misshapen, trim(query) as query, count_text, stated_count, day_text, is_inside, is_otherwise_inside,
    if(array_contains(split(:missing, '\t'), lower(trim(user))), null, trim(user)) as user,
    if(array_contains(split(:missing, '\t'), lower(trim(url))), null, trim(url)) as url,
    if(array_contains(split(:missing, '\t'), lower(trim(title))), null, trim(title)) as title,
    concat_ws('', query, user, url, title) as whole
-- Rows outside the dates are not counted, since Spark may have passed over their partitions.
|> where greatest(is_inside, is_otherwise_inside) is not false
|> extend
    case
        when not :has_clicks then 1
        -- Exports leave the count of a search without a click empty.
        when url is null and array_contains(split(:missing, '\t'), lower(coalesce(count_text, ''))) then 0
        else stated_count
    end as clicks
|> extend
    case
        when is_misshapen then 'wrong_columns'
        when :header <> '' and concat_ws('', query, url) = :header then 'repeated_header'
        when not is_valid_utf8(whole) or contains(whole, '\uFFFD') or contains(whole, '\0') then 'broken_bytes'
        when query is null or array_contains(split(:no_query, '\t'), query) then 'no_query'
        when is_inside <> is_otherwise_inside then 'ambiguous_date'
        when coalesce(is_inside, is_otherwise_inside) is null and day_text <> '' then 'invalid_date'
        when clicks is null or clicks < 0 or clicks % 1 <> 0 then 'invalid_count'
    end as fault
-- Faulty rows are blanked, since a filter would be pushed down with a copy of all the work above.
|> select fault, if(fault is null, query, null) as query, if(fault is null, user, null) as user,
    if(fault is null and clicks > 0, url, null) as url, if(fault is null and clicks > 0, title, null) as title,
    least(greatest(clicks, 1), 4294967295) as clicks, octet_length(whole) as bytes
-- A page without a URL goes by its title, after a tab that no URL starts with.
|> extend coalesce(url, concat('\t', title)) as page
