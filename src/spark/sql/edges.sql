-- The click graph. A feature f is the hash of a user, made even, or of a URL, made odd. The weight a is that of
-- rank::Weighting.
from rows
|> select xxhash64(query) as q, clicks, inline(array(struct(user as name, 0 as side), struct(page as name, 1 as side)))
|> where name is not null
|> select q, shiftleft(xxhash64(name), 1) | side as f, clicks
|> distribute by f
|> aggregate sum(clicks) as n group by f, q
|> extend count(*) over (partition by f) as holders, sum(n) over (partition by f) as clicks
|> extend if(:damped, log1p(n) * log1p(:queries / holders), n) as a
