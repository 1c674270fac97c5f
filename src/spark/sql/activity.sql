-- How often each user searched.
select xxhash64(user) as u, array_contains(split(:crowds, '\t'), user) as is_crowd, sum(clicks) as searches
from logged
where user is not null
group by user
