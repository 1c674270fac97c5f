-- Reads each row's count and date as `rows.rs` and `dates.rs` of termsift-querylog do. Both sides must pass the cases in
-- tests/fixtures/cells.tsv. `cells` has the columns by role, as text.
from cells
-- Spark moves no filter past a regular expression, so the usual dates of partitions are first judged without one.
|> extend
    case
        when length(day) = 10 and substr(day, 5, 1) = '-' then try_cast(day as date)
        when length(day) = 8 then try_cast(concat(left(day, 4), '-', substr(day, 5, 2), '-', substr(day, 7, 2)) as date)
    end as partition_day
|> where partition_day is null or (partition_day >= :since::date and partition_day <= :until::date)
|> extend trim(clicks) as count_text, trim(day) as day_text

-- Counts are whole, so a mark before exactly three digits groups thousands. Of two marks, the last is the decimal one.
|> extend translate(count_text, '０１２３４５６７８９，．\u0027\u00A0\u2009\u202F\u3000', '0123456789,.     ') as digits
|> extend
    case
        when digits rlike '^[0-9]+$' then digits
        when not digits rlike '^[-+0-9,. eE]+$' then null
        when digits rlike ',.*[.][^,]*$' then replace(digits, ',', '')
        when digits rlike '[.].*,' then replace(replace(digits, '.', ''), ',', '.')
        when digits rlike '^(?!0[,. ])[0-9]{1,3}([,. ][0-9]{3})+$' then translate(digits, ',. ', '')
        else replace(digits, ',', '.')
    end as plain_count

-- The first three numbers of a date, and its month if that is a word. An ISO date is spared the search for them.
|> extend if(day_text rlike '^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[ T])', null, day_text) as free_text
|> extend
    regexp_extract(free_text, '([0-9]+)') as n1,
    regexp_extract(free_text, '[0-9]+[^0-9]+([0-9]+)') as n2,
    regexp_extract(free_text, '[0-9]+[^0-9]+[0-9]+[^0-9]+([0-9]+)') as n3,
    find_in_set(left(regexp_extract(lower(free_text), concat(
        '(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|',
        'sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])'
    )), 3), 'jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec') as named_month
|> extend
    case
        when free_text is null then left(day_text, 10)
        -- A spreadsheet's count of days.
        when length(n1) = 5 then date_add(date '1899-12-30', n1::int)::string
        when n1 rlike '^([0-9]{8}|20[0-9]{8}|[0-9]{12}|[0-9]{14})$' then regexp_replace(n1, '(....)(..)(..).*', '$1-$2-$3')
        -- Seconds since 1970, or thousandths, millionths or billionths of them.
        when length(n1) in (10, 13, 16, 19) then date_from_unix_date((left(n1, 10)::long div 86400)::int)::string
        when named_month > 0 then concat(
            coalesce(nullif(regexp_extract(day_text, '(?<![0-9])([0-9]{4})(?![0-9])'), ''), n2),
            '-', named_month::string, '-', if(length(n1) = 4, n2, n1)
        )
        -- A time of day.
        when day_text rlike '^[^0-9]*[0-9]+:' then null
        when length(n1) = 4 then concat(n1, '-', n2, '-', n3)
        when :date_order = 'mdy' then concat(n3, '-', n1, '-', n2)
        else concat(n3, '-', n2, '-', n1)
    end as reading,
    -- Without an order, the month may come first too, unless dots follow.
    case
        when :date_order = '' and free_text rlike '^[^0-9]*[0-9]{1,2}[^0-9.:]' and named_month = 0
        then concat(n3, '-', n1, '-', n2)
    end as other_reading
|> select is_misshapen, query, user, url, title, count_text, day_text, try_cast(plain_count as double) as stated_count,
    try_cast(regexp_replace(reading, '^([0-9]{2})-', '20$1-') as date)
        between :since::date and :until::date as is_inside,
    try_cast(regexp_replace(other_reading, '^([0-9]{2})-', '20$1-') as date)
        between :since::date and :until::date as is_otherwise_inside
