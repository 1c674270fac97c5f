-- A ranked query says whether it is inside the field. Every query of an earlier job was mined as part of it.
update queries set body = (left(body::text, -1) || ',"in_field":true}')::json;
