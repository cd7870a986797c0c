"""The account IDs that vendors put in a shop's pages: one row a kind.

A pattern is only tried near one of its anchors, on text whose percent, HTML and JavaScript escapes
are undone. The first group that matched is the value.
"""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Account:
    kind: str
    label: str
    anchors: tuple[str, ...]
    pattern: str
    examples: Mapping[str, str]  # text, and the value in it; empty when there must be none
    strong: bool = True
    counts_visitors: bool = False  # platforms put such IDs of their own on their customers' pages
    yields_to: str = ""  # beside an account of that kind, this one is the platform's
    prefix: str = ""  # of the value, where some contexts leave it out


_Q = r"""\s*["'`]"""


def _google(shape: str) -> str:
    """Google's IDs look like article numbers, so they count only in Google's own contexts."""
    call = rf"""(?:config|create|_setAccount|_getTracker|dataLayer){_Q}?\s*[,(]{_Q}"""
    key = (
        r"(?i:send_to|measurement_?id|tracking_?id|gtag\w{0,20}|google\w{0,30}|gtm\w{0,20}|"
        rf"""\bga\w{{0,3}}id|\bga4\w{{0,20}}|analytics\w{{0,20}}|container_?id){_Q}?\s*[:=]\s*\[?{_Q}"""
    )
    url = r"(?:(?:gtag/(?:js|destination)|gtm\.js|ns\.html)\?(?:[\w=%.-]{1,60}&){0,3}id=|[?&]tid=)"
    return rf"(?:{call}|{key}|{url}){shape}(?![\w-])"


def _meta_tag(name: str, shape: str) -> str:
    before = rf"{name}(?:=|{_Q}?[^<>]{{0,80}}?content={_Q}?)({shape})(?![\w-])"
    return rf"{before}|content={_Q}?({shape}){_Q}?\s+name={_Q}?{name}"


ACCOUNTS = (
    Account(
        "google_analytics",
        "Google Analytics account",
        ("UA-",),
        _google(r"(UA-\d{4,10})-\d{1,4}"),
        {
            "ga('create', 'UA-48151623-4', 'auto')": "UA-48151623",
            "_gaq.push(['_setAccount','UA-4815-16'])": "UA-4815",
            "googletagmanager.com/gtag/js?id=UA-48151623-12": "UA-48151623",
            "AQUA-48151623-4": "",
            '"sku": "UA-1376997-001"': "",
        },
        counts_visitors=True,
    ),
    Account(
        "ga4",
        "Google Analytics 4 ID",
        ("'G-", '"G-', "=G-", "`G-", ";G-"),
        _google(r"(G-[A-Z0-9]{10})"),
        {
            'gtag("config", "G-7QK2M9ZL4B");': "G-7QK2M9ZL4B",
            r"{\"measurementId\":\"G-7QK2M9ZL4B\"}": "G-7QK2M9ZL4B",
            "/g/collect?v=2&amp;tid=G-7QK2M9ZL4B&amp;gtm=45": "G-7QK2M9ZL4B",
            'alt="GG-Marmont"': "",
            'data-sku="BAG-LEATHER2024"': "",
            'src="IMG-20240101.jpg"': "",
            'data-model="G-SHOCK5600E"': "",
        },
        counts_visitors=True,
    ),
    Account(
        "google_tag",
        "Google tag",
        ("GT-",),
        _google(r"(GT-[A-Z0-9]{6,12})"),
        {"gtag('config', 'GT-NM4K7QZ')": "GT-NM4K7QZ", '"model": "GT-2000ASICS"': ""},
        counts_visitors=True,
    ),
    Account(
        "tag_manager",
        "Google Tag Manager container",
        ("GTM-",),
        _google(r"(GTM-[A-Z0-9]{6,10})") + rf"|{_Q}(GTM-[A-Z0-9]{{6,10}}){_Q}\s*\)",
        {
            "})(window,document,'script','dataLayer','GTM-K7Q2MZL');": "GTM-K7Q2MZL",
            "})(window,document,'script','layer','GTM-K7Q2MZ');": "GTM-K7Q2MZ",
            "googletagmanager.com/ns.html?id=GTM-K7Q2MZL9": "GTM-K7Q2MZL9",
            "Rolex GTM-MASTER II": "",
        },
        counts_visitors=True,
    ),
    Account(
        "google_ads",
        "Google Ads account",
        ("AW-", "google_conversion_id", "/pagead/viewthroughconversion/", "/pagead/conversion/"),
        _google(r"AW-(\d{9,11})")
        + rf"|(?:google_conversion_id\s*={_Q}?\s*|/pagead/(?:viewthrough)?conversion/)"
        r"(\d{9,11})\b",
        {
            "{'send_to': 'AW-948151623/k7Qz'}": "AW-948151623",
            "var google_conversion_id = 948151623;": "AW-948151623",
            "doubleclick.net/pagead/viewthroughconversion/948151623/?guid=ON": "AW-948151623",
            "JIGSAW-948151623": "",
        },
        prefix="AW-",
    ),
    Account(
        "adsense",
        "AdSense publisher",
        ("ca-pub-", "google_ad_client"),
        rf"(?:(?<!host=)(?<!host=\")(?<!platform-account\" content=\")\bca-|"
        rf"google_ad_client\s*={_Q})(pub-\d{{10,20}})\b",
        {
            "adsbygoogle.js?client=ca-pub-4815162342108642": "pub-4815162342108642",
            'name="google-adsense-account" content="ca-pub-4815162342"': "pub-4815162342",
            'google_ad_client = "pub-4815162342";': "pub-4815162342",
            'name="google-adsense-platform-account" content="ca-pub-4815162342"': "",
            "google.com, pub-4815162342108642, RESELLER": "",
        },
        counts_visitors=True,
    ),
    Account(
        "meta_pixel",
        "Meta pixel",
        ("fbq", "facebook.com/tr", "signals/config/", "facebook_pixel"),
        rf"(?:fbq\s*\({_Q}init{_Q}\s*,{_Q}?\s*|facebook\.com/tr/?\?(?:[\w=]{{1,40}}&){{0,3}}id=|"
        rf"signals/config/|pixel_id{_Q}:{_Q})(\d{{15,16}})\b",
        {
            'fbq("init", "481516234210864");': "481516234210864",
            "facebook.com/tr?id=4815162342108642&ev=PageView": "4815162342108642",
            "connect.facebook.net/signals/config/481516234210864?v=2": "481516234210864",
            "fbq('track', 'Purchase', {id: '481516234210864'})": "",
        },
    ),
    Account(
        "tiktok_pixel",
        "TikTok pixel",
        ("ttq.load", "sdkid="),
        rf"(?:ttq\.load\({_Q}|pixel/\w{{1,12}}\.js\?sdkid=)([A-Z0-9]{{20}})\b",
        {"ttq.load('D4K7Q2MZL9BC77U8R1E0')": "D4K7Q2MZL9BC77U8R1E0", "ttq.load('undefined')": ""},
    ),
    Account(
        "yandex_metrica",
        "Yandex Metrica counter",
        ("ym(", "mc.yandex.", "yaCounter"),
        r"(?:\bym\(\s*|mc\.yandex\.\w{2,3}/(?:watch/|metrika/tag\.js\?id=)|yaCounter)(\d{6,10})\b",
        {
            'ym(104815162, "init", {})': "104815162",
            "https://mc.yandex.ru/watch/48151623": "48151623",
            "gym(48151623, 1)": "",
        },
        counts_visitors=True,
    ),
    Account(
        "baidu_tongji",
        "Baidu Tongji site",
        ("hm.baidu.com",),
        r"hm\.baidu\.com/hm?\.js\?([0-9a-f]{32})\b",
        {
            "hm.baidu.com/hm.js?4f8a15c16b23d42e9a7c0b1d3e5f7a92": (
                "4f8a15c16b23d42e9a7c0b1d3e5f7a92"
            ),
            "hm.baidu.com/hm.js?4f8a15": "",
        },
        counts_visitors=True,
    ),
    Account(
        "51la",
        "51.la site",
        ("users.51.la", "LA.init", "sdk.51.la", ",ck:"),
        rf"users\.51\.la/(\d{{6,8}})\.js|LA\.init\([^)]{{0,120}}?\bid{_Q}?\s*:{_Q}([^\W_]{{16}})\b|"
        r"sdk\.51\.la/[\w.-]{1,30}\?id=([^\W_]{16})\b|"
        rf"\(\{{id:{_Q}([^\W_]{{16}}){_Q},ck:",
        {
            "//js.users.51.la/21748151.js": "21748151",
            'LA.init({id:"K7q2MzL9bC4xR1eD",ck:"K7q2MzL9bC4xR1eD"})': "K7q2MzL9bC4xR1eD",
            '}()}({id:"K7q2MzL9bC4xR1eD",ck:"K7q2MzL9bC4xR1eD"});': "K7q2MzL9bC4xR1eD",
            "//sdk.51.la/js-sdk-pro.min.js": "",
        },
        counts_visitors=True,
    ),
    Account(
        "cnzz",
        "CNZZ site",
        ("cnzz",),
        r"(?:cnzz_stat_icon_|cnzz\.com/(?:z_stat\.php|stat\.php|z\.js)\?id=)(\d{6,10})\b",
        {
            "s4.cnzz.com/z_stat.php%3Fid%3D1281516234%26show": "1281516234",
            "%3Cspan id='cnzz_stat_icon_1281516234'%3E": "1281516234",
            "www.cnzz.com/help.php?id=1281516234": "",
        },
        counts_visitors=True,
    ),
    Account(
        "matomo",
        "Matomo server",
        ("setTrackerUrl", "/matomo.php", "/piwik.php"),
        r"//([a-z0-9.-]{4,80}(?::\d{2,5})?)/(?:[\w/-]{0,40}(?:matomo|piwik)\.php|"
        rf"[\w/-]{{0,40}}{_Q}\)?;?\s*_paq\.push\(\[{_Q}setTrackerUrl)",
        {
            "var u='//stats.kq7.top/';\n_paq.push(['setTrackerUrl', u+'matomo.php']);": (
                "stats.kq7.top"
            ),
            "https://stats.kq7.top/m/piwik.php?idsite=1": "stats.kq7.top",
            "_paq.push(['setTrackerUrl', u+'matomo.php']);_paq.push(['setSiteId', '1'])": "",
        },
        counts_visitors=True,
    ),
    Account(
        "hotjar",
        "Hotjar site",
        ("hjid", "/c/hotjar-"),
        rf"(?:hjid{_Q}?\s*:{_Q}?\s*|/c/hotjar-)(\d{{6,7}})\b",
        {"h._hjSettings={hjid:4815162,hjsv:6}": "4815162", "?hjid=4815162": ""},
        counts_visitors=True,
    ),
    Account(
        "clarity",
        "Microsoft Clarity project",
        ("clarity",),
        rf"(?:clarity{_Q}\s*,{_Q}script{_Q}\s*,{_Q}|clarity\.ms/tag/)([a-z0-9]{{10}})\b",
        {
            '(window, document, "clarity", "script", "k7q2mzl9bc")': "k7q2mzl9bc",
            "www.clarity.ms/tag/uet/4815162342": "",
        },
        counts_visitors=True,
    ),
    Account(
        "statcounter",
        "Statcounter project",
        ("sc_project", "c.statcounter.com"),
        r"(?:sc_project\s*=\s*|c\.statcounter\.com/)(\d{6,9})\b",
        {'var sc_project=12815162; var sc_security="4f8a15c1"': "12815162", "sc_project=0": ""},
        counts_visitors=True,
    ),
    Account(
        "stripe_account",
        "Stripe account",
        ("acct_1",),
        r"\b(acct_1[A-Za-z0-9]{15})\b",
        {'"accountId":"acct_1K7q2MzL9bC4xR1e"': "acct_1K7q2MzL9bC4xR1e", "acct_1": ""},
    ),
    Account(
        "stripe",
        "Stripe key",
        ("pk_live_",),
        r"\b(pk_live_[A-Za-z0-9]{24,120})\b",
        {
            "Stripe('pk_live_K7q2MzL9bC4xR1eD8uW3nT6y')": "pk_live_K7q2MzL9bC4xR1eD8uW3nT6y",
            "Stripe('pk_test_K7q2MzL9bC4xR1eD8uW3nT6y')": "",
        },
        yields_to="stripe_account",
    ),
    Account(
        "paypal_merchant",
        "PayPal merchant",
        ("merchant-id=",),
        r"paypal\.com/sdk/js\?[^\s\"'<>]{0,300}?merchant-id=([A-Z0-9]{13})\b",
        {
            "paypal.com/sdk/js?client-id=sb&merchant-id=K7Q2MZL9BC4XR": "K7Q2MZL9BC4XR",
            "/pay?merchant-id=K7Q2MZL9BC4XR": "",
        },
    ),
    Account(
        "paypal",
        "PayPal client ID",
        ("paypal.com/sdk/js",),
        r"paypal\.com/sdk/js\?[^\s\"'<>]{0,200}?client-id=([AB][\w-]{50,90})(?![\w-])",
        {
            f"paypal.com/sdk/js?currency=EUR&client-id=A{'k7Q-2M_zL9' * 8}": f"A{'k7Q-2M_zL9' * 8}",
            "paypal.com/sdk/js?client-id=test": "",
        },
        yields_to="paypal_merchant",
    ),
    Account(
        "tawk",
        "tawk.to property",
        ("embed.tawk.to",),
        r"embed\.tawk\.to/([0-9a-f]{24})\b",
        {
            r"https:\/\/embed.tawk.to\/64f8a15c16b23d42e9a7c0b1\/default": (
                "64f8a15c16b23d42e9a7c0b1"
            ),
            "embed.tawk.to/_s/v4/app/67e1/js/twk-main.js": "",
        },
    ),
    Account(
        "tidio",
        "Tidio project",
        ("code.tidio.co",),
        r"code\.tidio\.co/([a-z0-9]{32})\.js",
        {
            "//code.tidio.co/k7q2mzl9bc4xr1ed8uw3nt6yh5vj0spa.js": (
                "k7q2mzl9bc4xr1ed8uw3nt6yh5vj0spa"
            ),
            "//code.tidio.co/widget.js": "",
        },
    ),
    Account(
        "livechat",
        "LiveChat licence",
        ("__lc.license", "/chat-with/", "livechatinc.com/licence/"),
        rf"(?:__lc\.license\s*={_Q}?\s*|livechat(?:inc)?\.com/(?:chat-with|licence)/)(\d{{7,8}})\b",
        {
            "window.__lc.license = 14815162;": "14815162",
            "livechat.com/chat-with/14815162/": "14815162",
            "__lc.license = LICENSE": "",
        },
    ),
    Account(
        "crisp",
        "Crisp website",
        ("CRISP_WEBSITE_ID",),
        rf"CRISP_WEBSITE_ID\s*={_Q}([0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}})",
        {
            'CRISP_WEBSITE_ID="4f8a15c1-6b23-4d42-9a7c-0b1d3e5f7a92"': (
                "4f8a15c1-6b23-4d42-9a7c-0b1d3e5f7a92"
            ),
            'CRISP_WEBSITE_ID="YOUR_WEBSITE_ID"': "",
        },
    ),
    Account(
        "captcha",
        "captcha site key",
        ("data-sitekey", "api.js?render="),
        rf"(?:data-sitekey={_Q}?|recaptcha/api\.js\?render=)([\w-]{{20,60}})(?![\w-])",
        {
            'data-sitekey="0x4AAAAAAAK7q2MzL9bC4xR1"': "0x4AAAAAAAK7q2MzL9bC4xR1",
            "recaptcha/api.js?render=explicit": "",
        },
        strong=False,
    ),
    Account(
        "google_verification",
        "Google site verification",
        ("google-site-verification",),
        _meta_tag("google-site-verification", r"[\w-]{43,44}"),
        {
            f'<meta name="google-site-verification" content="{"k7Q-2M_zL9b" * 4}">': (
                "k7Q-2M_zL9b" * 4
            ),
            f"google-site-verification={'k7Q-2M_zL9b' * 4}": "k7Q-2M_zL9b" * 4,
            '<meta name="google-site-verification" content="">': "",
        },
    ),
    Account(
        "meta_verification",
        "Meta domain verification",
        ("facebook-domain-verification",),
        _meta_tag("facebook-domain-verification", "[a-z0-9]{30}"),
        {
            f'<meta content="{"k7q2mzl9bc" * 3}" name="facebook-domain-verification">': (
                "k7q2mzl9bc" * 3
            ),
            '<meta name="facebook-domain-verification" content="{{code}}">': "",
        },
    ),
)
ACCOUNT_KINDS = frozenset(account.kind for account in ACCOUNTS)
